"""The facts behind `status`, `show` and `report`, and the report's documents."""
