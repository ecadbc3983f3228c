"""The hunt for a counterexample. Only the kernel's exact check turns a suspect point into a witness."""
