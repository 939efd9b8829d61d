"""Groups a dataset's moments by K-medoids. None of it needs Ray."""
