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
  logic merged_valid, merged_ready;
  dma_request_t merged;

  always_comb begin
    merged = source[1] ? write_i[2] : write_i[{1'b0, source[0]}];
    if (source == 2'd3) begin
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
      .valid_i ({read_valid, write_valid_i}),
      .ready_o ({read_ready, write_ready_o}),
      .valid_o (merged_valid),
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
    events_o[CounterPageMisses] = read_valid && read_ready && read.tag[7:5] >= ClientPutPages;
  end

  assign idle_o = !read_valid && !valid_o;
endmodule
