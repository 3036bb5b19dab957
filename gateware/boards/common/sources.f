gateware/boards/common/board_apertures.sv
gateware/boards/common/board_card.sv
gateware/boards/common/board_ram.sv
