// A table in block RAM that the datapath writes too. From the cycle after a load, `entry_o` is that
// index's entry with every write so far, except while a command is busy. So a stage can read,
// modify and write in every cycle, and a copy kept for another stage is never older than one cycle.
module nic_state_table
  import nic_pkg::*;
#(
    parameter type T = logic [7:0],
    parameter int unsigned Depth = 16
) (
    input logic clk_i,

    input setup_t setup_i,
    input logic   set_i,
    input T       set_entry_i,

    input  logic                     load_i,
    input  logic [$clog2(Depth)-1:0] index_i,
    output T                         entry_o,

    input logic                     write_i,        // never while a command is busy
    input logic [$clog2(Depth)-1:0] write_index_i,
    input T                         write_entry_i
);
  typedef logic [$clog2(Depth)-1:0] index_t;

  // A narrow table would otherwise go into LUTs, and its read would add three levels.
  (* ram_style = "block" *) T entries[Depth];
  T read_q, written_q;
  index_t index_q, read_index, write_index;
  logic bypass_q;

  assign read_index  = setup_i.valid ? index_t'(setup_i.index) : load_i ? index_i : index_q;
  assign write_index = setup_i.valid ? index_t'(setup_i.index) : write_index_i;
  assign entry_o     = bypass_q ? written_q : read_q;

  always_ff @(posedge clk_i) begin
    if (load_i) index_q <= index_i;
    if (set_i || write_i) entries[write_index] <= setup_i.valid ? set_entry_i : write_entry_i;
    read_q <= entries[read_index];
    if (write_i) written_q <= write_entry_i;
    // With `?:`, synthesis would share one comparison and put it behind `load_i`, which comes late.
    bypass_q <= write_i &&
        ((load_i && write_index_i == index_i) || (!load_i && write_index_i == index_q));
  end

  logic unused;
  assign unused = ^setup_i;
endmodule
