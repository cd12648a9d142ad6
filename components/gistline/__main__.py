"""`python -m gistline`, which is how project.yml reaches the command line."""

from gistline.cli import main

if __name__ == "__main__":
    main()
