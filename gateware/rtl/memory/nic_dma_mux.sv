// Merges every client's reads and the writers' bursts into the one stream to the bus. What a writer
// has handed over is ahead of any read that is offered afterwards.
module nic_dma_mux
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic          [7:0] read_valid_i,
    output logic          [7:0] read_ready_o,
    input  read_request_t       read_i      [8],

    input  logic         [2:0] write_valid_i,
    output logic         [2:0] write_ready_o,
    input  dma_request_t       write_i      [3],

    output logic         valid_o,
    input  logic         ready_i,
    output dma_request_t dma_o,

    output events_t events_o,
    output logic    idle_o
);
  logic [2:0] reader;
  logic chosen_valid, chosen_ready, read_valid, read_ready;
  read_request_t read;

  nic_arbiter #(
      .Inputs(8)
  ) u_readers (
      .clk_i,
      .rst_i,
      .valid_i (read_valid_i),
      .ready_o (read_ready_o),
      .valid_o (chosen_valid),
      .ready_i (chosen_ready),
      .choice_o(reader),
      .last_i  (1'b1)
  );

  nic_skid #(
      .T(read_request_t)
  ) u_reads (
      .clk_i,
      .rst_i,
      .valid_i(chosen_valid),
      .ready_o(chosen_ready),
      .item_i (read_i[reader]),
      .valid_o(read_valid),
      .ready_i(read_ready),
      .item_o (read)
  );

  logic [1:0] source;
  logic arbitrated, merged_valid, merged_ready, in_burst_q, slips_in, read_is_chosen;
  dma_request_t merged;

  // A read that finds the stream free slips in at once. One that has waited is arbitrated, so the
  // writers' ready signals do not depend on the clients' requests.
  assign slips_in = !arbitrated && !in_burst_q;
  assign merged_valid = slips_in ? read_valid : arbitrated;
  assign read_ready = slips_in ? merged_ready : read_is_chosen;

  always_ff @(posedge clk_i) begin
    if (merged_valid && merged_ready) in_burst_q <= !merged.last;
    if (rst_i) in_burst_q <= 1'b0;
  end

  always_comb begin
    merged = source[1] ? write_i[2] : write_i[{1'b0, source[0]}];
    if (source == 2'd3 || slips_in) begin
      merged.write = 1'b0;
      merged.notify = 1'b0;
      merged.last = 1'b1;
      merged.tag = read.tag;
      merged.length = read.length;
      merged.address = read.address;
    end
  end

  nic_arbiter #(
      .Inputs(4)
  ) u_sources (
      .clk_i,
      .rst_i,
      .valid_i ({!chosen_ready, write_valid_i}),
      .ready_o ({read_is_chosen, write_ready_o}),
      .valid_o (arbitrated),
      .ready_i (merged_ready),
      .choice_o(source),
      .last_i  (merged.last)
  );

  nic_fifo #(
      .T(dma_request_t),
      .Depth(2)
  ) u_out (
      .clk_i,
      .rst_i,
      .valid_i(merged_valid),
      .ready_o(merged_ready),
      .item_i (merged),
      .valid_o,
      .ready_i,
      .item_o (dma_o)
  );

  always_comb begin
    events_o = '0;
    events_o[CounterPageMisses] = read_valid && read_ready &&
        read.tag[7:5] >= 3'(ClientPutPages >> 5);
  end

  assign idle_o = !read_valid && !valid_o;
endmodule
