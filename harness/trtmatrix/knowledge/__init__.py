"""What follows from the facts and the catalogue of causes: explain, lookup and check."""
