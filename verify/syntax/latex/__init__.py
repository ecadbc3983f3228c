"""LaTeX to the plain statement language. It is outside the kernel: the reading that is shown is what was checked.

tokens → macros → clean → displays (chains and words) → grammar and operators → tree, which prints the plain text.
"""
