"""Records what concurrent sessions did and saw, and looks for a serial order that explains it."""
