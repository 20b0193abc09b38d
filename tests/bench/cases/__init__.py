"""One module of cases for each family of work. Every module here is loaded."""
