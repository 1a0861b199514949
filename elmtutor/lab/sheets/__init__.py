"""The parts of `read_table`, in the order that a file passes through them.

delimited, workbook, matfile    a file becomes a `Grid` of cells (grid.py, with the limits)
layout, names                   which rows are the header, the samples, titles and totals
cells, columns, targets         what a cell, a feature column and the target column mean
dates, doubts                   when a row was measured; columns that may not be what they seem
roles                           which columns are the target, the features, the group, the time
opening                         runs the steps above, for training and for predicting alike
writing                         a grid goes back to a file
"""
