"""The controls, forms and charts that the pages are made of."""
