"""Times every page, command and sync call on one installation with a year of history."""
