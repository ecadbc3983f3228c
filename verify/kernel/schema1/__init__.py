"""The first release's grammar, names and definitions. Its certificates mean what these say, so they are frozen."""
