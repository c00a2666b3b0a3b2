"""One module or package for each page, with a function `draw`. Pages hold layout only."""
