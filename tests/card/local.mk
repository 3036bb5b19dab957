check_PROGRAMS += tests/card/overtaking
tests_card_overtaking_LDADD = libstrata.la
