"""One module for each input format. Each turns a source into a `Table`."""
