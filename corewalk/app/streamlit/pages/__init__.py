"""One module or package for each page, with a function `page`. Pages hold layout only."""
