from coseg.cli import main

main()
