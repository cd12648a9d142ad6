"""A model behind HTTP, on FastAPI and uvicorn."""
