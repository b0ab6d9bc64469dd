"""Null models: the ways to randomise a dataset while its constraints hold."""
