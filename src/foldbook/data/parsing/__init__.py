"""The steps behind `foldbook.data.reading`: from a file to cells, and from cells to typed columns."""
