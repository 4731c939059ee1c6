"""Building the bank: every case of a spec, with the answer that the oracle gives."""
