"""Files to take away: the report, its script and the demo site."""
