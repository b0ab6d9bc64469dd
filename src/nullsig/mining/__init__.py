"""The search for frequent closed itemsets."""
