"""The multilayer network. Start at backprop.py, which is the algorithm as the lecture has it."""
