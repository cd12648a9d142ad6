"""What every kernel stands on: compiling, threads and a hash table. Knows nothing of text."""
