"""What this host has, and what in it does not fit together."""
