"""The networks, built from shared stages. Every module here imports PyTorch."""
