"""NetSel (Cutillo, Carissimo and Figini 2012): communities and outliers among ranked lists."""
