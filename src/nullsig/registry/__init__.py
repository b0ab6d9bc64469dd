"""What there is, by name. Entries point to their code as text, so checking a config is quick."""
