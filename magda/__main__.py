from magda.cli import main

main(prog_name="magda")
