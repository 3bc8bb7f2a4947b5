"""Training of the weights that ship in the package: the `compact` encoder and the gate."""
