"""What is wrong with a network, and what its failures cost."""
