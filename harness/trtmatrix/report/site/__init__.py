"""The static site. Each page is one file: its data, and the style and scripts in `assets/` that draw it."""
