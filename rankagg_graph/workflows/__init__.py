"""Pull, compute, publish: the only place where files, the store and the mathematics meet."""
