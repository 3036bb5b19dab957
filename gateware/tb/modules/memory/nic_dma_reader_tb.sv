// Reads of any length and alignment give their lines in order, however the bus reorders or fails
// them, and read no byte that was not asked for.
module nic_dma_reader_tb
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
(
    input logic clk_i
);
  logic rst_i, valid_i, ready_o, request_valid_o, request_ready_i, completion_valid_i;
  logic valid_o, ready_i, idle_o;
  read_t read_i;
  read_request_t request_o, requests[1];
  dma_completion_t completion_i;
  read_line_t line_o;

  assign requests[0] = request_o;

  nic_dma_reader #(.Client(ClientPutData), .Tags(4), .LinesPerTag(8)) u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(read_t) u_in (clk_i, valid_i, ready_o, read_i);
  tb_reads u_bus (
      clk_i, request_valid_o, request_ready_i, requests, completion_valid_i, completion_i
  );
  tb_sink #(read_line_t) u_out (clk_i, valid_o, ready_i, line_o);

  int bytes_asked = 0;

  function automatic void add_read();
    int length = pick_length(8192);
    read_t read = {one_in(10), 14'(length), 1'b0, 19'($urandom), $urandom, pick_offset()};
    int lane = int'(read.address[5:0]);
    // Some end within a byte of where the bus must split them.
    if (one_in(3)) length = pick(1023, 1025) - int'(read.address[8:0]);
    read.length = 14'(length);
    u_in.put(read);
    if (!read.fault) bytes_asked += length;
    for (int i = 0; i < lines_in(lane, length); i++) begin
      bus_address_t address = read.address + 64 * 64'(i);
      logic fails = read.fault || is_unreadable(address);
      u_out.want({fails, stored_line(address)}, {1'b1, lanes_in(lane, fails ? 0 : length, i)});
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      has_faults = round % 2 == 0;
      repeat (20) add_read();
    end
    if (settled) check(u_bus.bytes_read == bytes_asked, "it reads just the bytes asked for");
    if (request_valid_o && !resetting) check(request_o.tag - ClientPutData < 4, "tags name it");
  end
endmodule
