"""What the pages run on: a visitor's session, the cache, and the workers for long work."""
