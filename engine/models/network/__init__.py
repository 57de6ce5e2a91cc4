"""The parts of the multilayer network and of its stacked trainer. Start at engine.models.mlp."""
