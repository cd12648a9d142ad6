"""What the exports of annotation, ticket and survey tools mean, beyond their file format."""
