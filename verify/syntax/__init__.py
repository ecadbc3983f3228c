"""From what people type to the kernel's terms, and from terms to LaTeX and SymPy."""
