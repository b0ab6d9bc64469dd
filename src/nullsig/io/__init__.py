"""Reading data from files and objects, and writing tables and samples."""
