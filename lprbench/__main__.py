from lprbench.cli.app import main

main()
