"""The pages on which people watch, edit and rate commentary, and the ratings that they export."""
