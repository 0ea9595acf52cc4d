from foldbook.cli import main

main()
