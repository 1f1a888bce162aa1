"""What a host script imports."""
