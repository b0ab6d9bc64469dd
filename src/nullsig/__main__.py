from nullsig.cli import main

main()
