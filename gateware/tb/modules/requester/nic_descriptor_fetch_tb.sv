// Grants anywhere in rings of every size. A block ends at the tail, the ring's end or BlockLines,
// whichever is first, and its lines are those of the ring.
module nic_descriptor_fetch_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
(
    input logic clk_i
);
  localparam int BlockLines = 240;

  logic rst_i, valid_i, ready_o, request_valid_o, request_ready_i, completion_valid_i;
  logic block_valid_o, block_ready_i, line_valid_o, line_ready_i, idle_o;
  grant_t grant_i;
  read_request_t request_o, requests[1];
  dma_completion_t completion_i;
  block_t block_o;
  read_line_t line_o;
  events_t events_o;

  assign requests[0] = request_o;

  nic_descriptor_fetch #(.BlockLines(BlockLines)) u_dut (.*);
  tb_run #(.LeastSeen(1000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_source #(grant_t) u_in (clk_i, valid_i, ready_o, grant_i);
  tb_reads #(.Stranger(ClientFlush)) u_bus (
      clk_i, request_valid_o, request_ready_i, requests, completion_valid_i, completion_i
  );
  tb_sink #(block_t) u_blocks (clk_i, block_valid_o, block_ready_i, block_o);
  tb_sink #(read_line_t) u_lines (clk_i, line_valid_o, line_ready_i, line_o);

  function automatic void add_grant();
    grant_t grant = grant_t'(noise());
    int order = pick(2, 15), ring = 1 << order, start = int'(grant.start.position) % ring;
    int rung = pick(0, one_in(8) || ring < 16 ? ring : 16), granules = 1;
    grant.ring_order = 4'(order);
    grant.tail = grant.start.position + position_t'(rung);
    while (granules < rung && start + granules < ring &&
           start % 4 + granules < 4 * BlockLines) begin
      granules++;
    end
    u_in.put(grant);
    u_blocks.want({grant.turn, grant.start, grant.start.position + position_t'(granules)});
    count(CounterFetches);
    for (int i = 0; i < lines_in(start % 4 * 16, granules * 16); i++) begin
      bus_address_t address = 4096 * (64'(grant.memory) + 1) + 16 * 64'(start) + 64 * 64'(i);
      logic fails = is_unreadable(address);
      u_lines.want({fails, stored_line(address)},
                   {1'b1, lanes_in(start % 4 * 16, fails ? 0 : granules * 16, i)});
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      has_faults = round % 2 == 0;
      repeat (30) add_grant();
    end
  end
endmodule
