// The bus's read side. It checks each request, takes its data at once, so that a read which came
// too early sees old bytes, and completes reads late and in any order, among some for other
// clients.
module tb_reads
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
#(
    parameter int Ports = 1,
    parameter client_e Stranger = ClientDescriptors  // a client that the module is not
) (
    input  logic                        clk_i,
    input  logic            [Ports-1:0] valid_i,
    output logic            [Ports-1:0] ready_o,
    input  read_request_t               request_i         [Ports],
    output logic                        completion_valid_o,
    output dma_completion_t             completion_o
);
  for (genvar i = 0; i < Ports; i++) begin : gen_port
    tb_stall #(read_request_t) u_stall (clk_i, valid_i[i], ready_o[i], request_i[i]);
  end

  int requests = 0, bytes_read = 0;
  int bytes_flushed = 0;  // how many of `bytes_written` a flush has followed and come back

  dma_completion_t completions[256*8];  // by tag
  int lines[256] = '{default: 0}, given[256], due_at[256], flushes[256];
  int open_tags[$];
  int delay = 10;

  function automatic void accept(read_request_t request);
    int length = int'(request.length), lane = int'(request.address[5:0]);
    int tag = int'(request.tag);
    logic fails = length != 0 && is_unreadable(request.address);
    check(int'(request.address[8:0]) + length <= 512, "a read stays inside an aligned 512 bytes");
    check(lines[tag] == 0, "a tag is not used again until its last completion");
    requests++;
    bytes_read += length;
    lines[tag] = length == 0 ? 1 : lines_in(lane, length);
    if (fails) lines[tag] = pick(1, lines[tag]);
    given[tag] = 0;
    due_at[tag] = cycle + pick(0, delay);
    flushes[tag] = length == 0 ? bytes_written : 0;
    open_tags.push_back(tag);
    for (int i = 0; i < lines[tag]; i++) begin
      bus_address_t address = {request.address[63:6] + 58'(i), 6'd0};
      line_t data;
      for (int j = 0; j < 64; j++) begin
        bus_address_t at = address + 64'(j);
        if (fails || at - request.address >= 64'(length)) data[8*j+:8] = 8'($urandom);
        else if (written.exists(at) != 0) data[8*j+:8] = written[at];
        else data[8*j+:8] = 8'(original_word(at) >> 8 * at[2:0]);
      end
      completions[8*tag+i] = '{
          last: i == lines[tag] - 1,
          error: fails && i == lines[tag] - 1,
          tag: request.tag,
          line: address[8:6],
          data: data
      };
    end
  endfunction

  initial completion_valid_o = 1'b0;

  always @(posedge clk_i) begin
    automatic int chosen = open_tags.size() == 0 ? 0 : int'($urandom % open_tags.size());
    automatic int tag = open_tags.size() == 0 ? 0 : open_tags[chosen];
    if (one_in(200)) delay = 1 << pick(0, 8);
    completion_valid_o <= 1'b0;
    if (lines[tag] != 0 && cycle >= due_at[tag]) begin
      completion_valid_o <= 1'b1;
      completion_o <= completions[8*tag+given[tag]];
      given[tag]++;
      if (given[tag] == lines[tag]) begin
        lines[tag] = 0;
        open_tags.delete(chosen);
        if (flushes[tag] > bytes_flushed) bytes_flushed = flushes[tag];
      end
    end else if (one_in(16)) begin
      completion_valid_o <= !resetting;
      completion_o <= dma_completion_t'(noise());
      completion_o.tag <= Stranger + 8'(pick(0, 31));
    end
    for (int i = 0; i < Ports; i++) begin
      if (valid_i[i] && ready_o[i] && !resetting) accept(request_i[i]);
    end
  end
endmodule
