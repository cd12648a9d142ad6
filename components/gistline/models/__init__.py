"""A folder for each model, and the registry that names them."""
