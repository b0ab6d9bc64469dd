"""Files that hold a table with no separator to find: spreadsheets, Parquet and ARFF."""
