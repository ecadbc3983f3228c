"""Reports. A view turns a command's JSON object into blocks, which the terminal, Markdown and HTML renderers draw."""
