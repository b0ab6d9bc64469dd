"""The maximum-entropy null: independent cells that keep the margins on average."""
