"""What takes a model elsewhere: wheels, project files, downloads and Dask."""
