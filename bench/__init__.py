"""Times Varve beside its peers. Run it with ./dev bench."""
