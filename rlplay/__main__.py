from rlplay.cli import main

main()
